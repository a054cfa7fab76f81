# The rules behind `make check`.
