module heat
contains
  subroutine step(cells)
    real :: cells(1000)
    integer :: i
    !$omp parallel do
    do i = 1, 1000
      cells(i) = cells(i) + i
    end do
  end subroutine
end module

program simulate
  use heat
  real :: cells(1000) = 0
  call random_number(cells)
  call step(cells)
  if (sum(cells) < 0) stop 1
end program
