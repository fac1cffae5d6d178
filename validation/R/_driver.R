# Usage: Rscript _driver.R SCRIPT FOLDER...
# Runs SCRIPT once per folder, with input() and answer() reading and writing there.

arguments <- commandArgs(trailingOnly = TRUE)

input <- function(name) {
  text <- file.path(folder, paste0(name, ".text"))
  if (file.exists(text)) return(readLines(text, encoding = "UTF-8"))
  path <- file.path(folder, paste0(name, ".input"))
  if (!file.exists(path)) return(NULL)
  doubles <- readBin(path, "double", file.size(path) / 8)
  dims <- doubles[1 + seq_len(doubles[1])]
  values <- doubles[-seq_len(1 + length(dims))]
  values[is.nan(values)] <- NA
  if (length(dims) > 1) array(values, dims) else values
}

answer <- function(name, value) {
  dims <- if (is.null(dim(value))) length(value) else dim(value)
  writeBin(as.double(c(length(dims), dims, value)), file.path(folder, paste0(name, ".answer")))
}

# Runs the analysis.R that came with the input, and leaves its objects to the caller.
redo_study <- function() {
  options(pyhoma.redo = TRUE)
  source(file.path(folder, "analysis.R"), local = parent.frame())
}

for (folder in arguments[-1]) {
  RNGkind("default", "default", "default")
  source(arguments[1], local = new.env())
}

base <- rownames(installed.packages(priority = "base"))
packages <- c("base", sort(setdiff(loadedNamespaces(), base)))
writeLines(paste(packages, sapply(packages, function(p) format(packageVersion(p)))), "versions.txt")
