# Saves one small fit of each class, for the tests that saved fits keep working. Run it when
# `fit_format` is raised, and keep the files of earlier formats.
library(closedform)

air <- transform(airquality[1:60, ], Month = factor(Month), Day = NULL)
weather <- with(air, data.frame(Ozone = Ozone > 30, Wind = Wind > 10, Temp = Temp > 70))
cars <- transform(mtcars[c("mpg", "wt", "am")], am = factor(am))
files <- transform(weather, Ozone = replace(Ozone, 1:30, NA), Wind = replace(Wind, 31:60, NA))
lazy_cars <- dbplyr::tbl_memdb(transform(cars, mpg = replace(mpg, 1:5, NA)), "cars")
fits <- list(
  categorical_graph = hierarchical_mle(~ .^2, UCBAdmissions),
  categorical_lattice = lci_fit(weather, family = "categorical"),
  gaussian_lattice = lci_fit(air[1:4], test = FALSE),
  gaussian_covariates = mvn_mle(air, covariates = ~Month),
  gaussian_graph = decomposable_mle(~ Ozone * Wind + Wind * Temp, air, "gaussian"),
  mixed = decomposable_mle(~ am * wt + wt * mpg, cars, "mixed"),
  searched = decomposable_search(HairEyeColor),
  regression = mvn_lm(log(Ozone) ~ Wind + Month, air, auxiliary = ~Temp),
  categorical_incomplete = decomposable_mle(~ Ozone * Temp + Wind * Temp, weather),
  not_identified = suppressWarnings(decomposable_mle(~ .^., files)),
  mixed_lazy = decomposable_mle(~ am * wt + wt * mpg, lazy_cars, "mixed")
)
file <- sprintf("tests/testthat/fixtures/fits-format-%d.rds", fits[[1L]]$format)
dir.create(dirname(file), showWarnings = FALSE)
saveRDS(fits, file, compress = "xz")
