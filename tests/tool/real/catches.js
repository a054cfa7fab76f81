// Throws and catches in a hot loop, so that each of V8's tiers gets to catch. The argument is the number of rounds.
function thrower(i, ...rest) {
    if (i % 3 === 0) throw i + rest.length;
    return i;
}

function few(i) {
    try { return thrower(i); } catch (thrown) { return -thrown; }
}

// The handler's stack pointer is far above the one that the call was made with.
function many(i) {
    try {
        return thrower(i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
            26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48);
    } catch (thrown) { return -thrown; }
}

let sum = 0;
for (let i = 0; i < Number(process.argv[2]); i++) sum += few(i) + many(i);
console.log(sum);
