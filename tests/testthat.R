library(testthat)
library(closedform)

test_check("closedform")
