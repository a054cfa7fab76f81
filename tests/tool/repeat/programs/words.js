// A map with a random hash seed, a timer, and a read of a file by the pool of threads.
const words = new Map();
for (let i = 0; i < 20000; i++) words.set(`w${Math.floor(Math.random() * 500)}`, i);
setTimeout(() => require("fs").promises.readFile(__filename).then(() => console.log(words.size)), 50);
