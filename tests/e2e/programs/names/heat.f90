module solver
  implicit none
contains
  subroutine relax(x)
    real, intent(inout) :: x
    x = (x + 2 / x) / 2
  end subroutine
end module

subroutine show(x)
  print '(f6.3)', x
end subroutine

program heat
  use solver
  implicit none
  real :: x = 1
  call iterate
  call show(x)
contains
  subroutine iterate
    integer :: step
    do step = 1, 4
      call relax(x)
    end do
  end subroutine
end program
