// R looks for this symbol, and naming extendr's makes the linker keep the Rust library.
void R_init_closedform_extendr(void *dll);

void R_init_closedform(void *dll) {
  R_init_closedform_extendr(dll);
}
