// countPrimes calls isPrime 3,000 times.
function isPrime(number) {
    for (let divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor === 0)
            return false;
    return true;
}

function countPrimes(limit) {
    let count = 0;
    for (let number = 2; number < limit + 2; number++)
        count += isPrime(number) ? 1 : 0;
    return count;
}

countPrimes(3000);
