-- Counts the vowels in 300 words that a coroutine produces.
local function vowels(word)
    local _, count = word:gsub("[aeiou]", "")
    return count
end

local function spell(number)
    return ({"zero", "one", "two"})[number % 3 + 1]
end

local function produce(count)
    for number = 1, count do
        coroutine.yield(spell(number))
    end
end

local total = 0
for word in coroutine.wrap(function() produce(300) end) do
    total = total + vowels(word)
end
print(total)
