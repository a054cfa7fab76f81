// Eight goroutines on growing stacks pass work along channels, while the collector runs.
package main

import "fmt"

//go:noinline
func mix(seed uint64) uint64 {
	for i := 0; i < 1000; i++ {
		seed = seed*6364136223846793005 + 1
	}
	return seed
}

//go:noinline
func descend(levels int, seed uint64) uint64 {
	if levels == 0 {
		return mix(seed)
	}
	return descend(levels-1, seed) + 1
}

//go:noinline
func survive() {
	defer func() { recover() }()
	panic("expected")
}

var garbage []byte

func worker(in <-chan uint64, out chan<- uint64) {
	for seed := range in {
		survive()
		garbage = make([]byte, 16384)
		out <- descend(60, seed)
	}
	close(out)
}

func main() {
	first := make(chan uint64)
	last := first
	for i := 0; i < 8; i++ {
		next := make(chan uint64)
		go worker(last, next)
		last = next
	}
	sum := uint64(0)
	for i := uint64(0); i < 200; i++ {
		first <- i
		sum += <-last
	}
	fmt.Println(sum)
}
