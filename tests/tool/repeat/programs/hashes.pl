# Sorts the keys of a hash, whose order follows the hash seed, and draws random numbers.
use strict;
use warnings;

my %weights = map { ("key$_" => rand) } 1 .. 1000 * $ARGV[0];
my @keys = sort { $weights{$a} <=> $weights{$b} } keys %weights;
print scalar(@keys), "\n";
