# Writes inst/AUTHORS from the crates in Cargo.lock.
crates <- system2(
  "cargo", c("metadata", "--locked", "--format-version=1", "--manifest-path=src/rust/Cargo.toml"),
  stdout = TRUE
)
crates <- jsonlite::fromJSON(crates)$packages
crates <- crates[!is.na(crates$source), ]
authors <- vapply(crates$authors, function(x) toString(trimws(sub("<.*", "", x))), "")
authors[!nzchar(authors)] <- paste("The", crates$name[!nzchar(authors)], "developers")
writeLines(
  c(
    "The source package holds these Rust crates, each with its licence, in src/rust/vendor.tar.xz.",
    "",
    paste0(crates$name, " ", crates$version, " (", crates$license, "): ", authors)
  ),
  "inst/AUTHORS"
)
