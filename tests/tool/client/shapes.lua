local function fib(n)
    if n < 2 then return n end
    return fib(n - 1) + fib(n - 2)
end

local function leaf() end

local function countdown(n, ...)
    if n > 0 then return countdown(n - 1) end
    leaf()
end

local function fail()
    leaf()
    error("on purpose")
end

local function guarded()
    fail()
end

local function compare(a, b)
    leaf()
    return a < b
end

local function inner()
    coroutine.yield()
    leaf()
end

local function outer()
    inner()
    pcall(function() inner() end)
    leaf()
end

fib(12)
countdown(50)
for _ = 1, 4 do pcall(guarded) end
compare(1, 2)
table.sort({2, 1}, compare)
local resume = coroutine.wrap(function() outer() end)
for _ = 1, 3 do resume() end
leaf()
