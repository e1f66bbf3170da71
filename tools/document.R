# Writes NAMESPACE and man/ from the comments in R/, without compiling anything.
roxygen2::roxygenise(load_code = "source")
