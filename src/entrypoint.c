#include <setjmp.h>
#include <Rinternals.h>

// R looks for this symbol, and naming extendr's makes the linker keep the Rust library.
void R_init_closedform_extendr(void *dll);

// Where a jump that was held up was going.
static SEXP destination;

void R_init_closedform(void *dll) {
  destination = R_MakeUnwindCont();
  R_PreserveObject(destination);
  R_init_closedform_extendr(dll);
}

static void hold_jump(void *here, Rboolean is_jumping) {
  if (is_jumping) {
    longjmp(*(jmp_buf *) here, 1);
  }
}

// Whether `run` returned. This is in C because Rust cannot call `setjmp()`.
int closedform_attempt(SEXP (*run)(void *), void *data) {
  jmp_buf here;
  if (setjmp(here)) {
    return 0;
  }
  R_UnwindProtect(run, data, hold_jump, &here, destination);
  return 1;
}

void closedform_resume(void) {
  R_ContinueUnwind(destination);
}
