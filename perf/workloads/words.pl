# Prints 3.8 MB of words, the same each time, as input for the compressors.
srand 1;
@words = map { join "", map { chr(97 + rand 26) } 1 .. 2 + rand 8 } 1 .. 5000;
print join(" ", map { $words[rand()**3 * 5000] } 1 .. 10), "\n" for 1 .. 60000;
