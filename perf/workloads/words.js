// Sorts and counts words, for long enough that V8 compiles the loops.
function word(number) {
    return ((number * 7919) % 65521).toString(36);
}

let longest = 0;
for (let round = 0; round < 10; round++) {
    const counts = new Map();
    const words = Array.from({ length: 60000 }, (_, index) => word(index * round));
    words.sort((first, second) => (first < second ? -1 : first > second ? 1 : 0));
    for (const each of words) counts.set(each, (counts.get(each) ?? 0) + 1);
    longest = Math.max(longest, JSON.stringify([...counts]).length);
}
console.log(longest);
