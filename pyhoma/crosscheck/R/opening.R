# A pyhoma study in plain R. Its helpers are in functions.R, beside it.
#
#   Rscript analysis.R    redoes the study from participants/data.rds, and writes r-results/
#
# In a session, go to this folder and run the lines in turn; or set options(pyhoma.redo = TRUE) and
# source() the file. Without that option, source() only loads score.R, if the study has a model.

folder <- local({
  sourcing <- Find(function(frame) !is.null(frame$ofile), sys.frames(), right = TRUE)
  run <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  if (is.null(sourcing)) return(dirname(c(gsub("~+~", " ", run, fixed = TRUE), ".")[1]))
  folder <- if (sourcing$chdir) getwd() else dirname(sourcing$ofile)
  if (getOption("pyhoma.redo", FALSE)) return(folder)
  scorer <- file.path(folder, "score.R")
  if (file.exists(scorer)) source(scorer, sourcing$envir) else message("To redo the study, first set options(pyhoma.redo = TRUE).")
  do.call(return, list(invisible()), envir = sourcing) # source() ends here
})

# Settings, seed and package versions ----

settings <- NULL # written by pyhoma

# Each random step starts from the seed, so that none depends on those before it.
restart <- function() suppressWarnings(set.seed(settings$seed, "Mersenne-Twister", "Inversion", settings$sample_kind))

source(file.path(folder, "functions.R"), local = TRUE)
show_versions(settings$versions)
