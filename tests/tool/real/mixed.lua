-- Hot loops, side exits, coroutines, errors and calls into C.
local function collatz(n)
  local steps = 0
  while n ~= 1 do
    n = n % 2 == 0 and n / 2 or 3 * n + 1
    steps = steps + 1
  end
  return steps
end

local numbers = coroutine.wrap(function()
  for i = 1, math.huge do coroutine.yield(i) end
end)

local sum = 0
for _ = 1, 1000 do
  local n = numbers()
  sum = sum + collatz(n) + #tostring(n)
  if n % 100 == 0 and not pcall(error, "expected") then sum = sum + 1 end
end
print(sum)
