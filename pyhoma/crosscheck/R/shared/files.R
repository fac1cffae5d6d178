# Reading and writing ----

if (!l10n_info()[["UTF-8"]]) {
  invisible(Sys.setlocale("LC_CTYPE", if (Sys.info()[["sysname"]] == "Linux") "C.UTF-8" else "en_US.UTF-8"))
}

show_versions <- function(expected) {
  installed <- function(name) if (nzchar(system.file(package = name))) format(packageVersion(name)) else "none"
  here <- vapply(sub("^R$", "base", names(expected)), installed, "")
  print(rbind(expected = unlist(expected), here), quote = FALSE)
}

# The columns that the study uses, as pyhoma read them: a table for each cohort. Where its
# participants are not independent, a table has their groups' codes in the column "(group)".
read_tables <- function(path = file.path(folder, "participants", "data.rds")) {
  if (!file.exists(path)) {
    stop(
      "There is no ", path, ", as participants' rows are written only on request.\n",
      "Whoever has the data can run, in the study's folder:\n",
      "  pyhoma run study.toml --participants --out NEW_FOLDER\n",
      "and then Rscript analysis.R in NEW_FOLDER. From Python: write_report(..., participants=True).",
      call. = FALSE
    )
  }
  lapply(readRDS(path), list2DF)
}

# Tables go into CSV files, and any other object into an RDS file. Text that a spreadsheet would
# take for a formula gets a quote in front, as in tables/.
write_results <- function(results, out = file.path(folder, "r-results")) {
  dir.create(out, showWarnings = FALSE)
  guard <- function(v) if (is.character(v)) sub("^('*\\s*[=+@-])", "'\\1", v, perl = TRUE) else v
  for (name in names(Filter(length, results))) {
    result <- results[[name]]
    if (is.data.frame(result)) {
      write.csv(list2DF(lapply(result, guard)), file.path(out, paste0(name, ".csv")), row.names = FALSE, na = "")
    } else {
      saveRDS(result, file.path(out, paste0(name, ".rds")))
    }
  }
  message("The results are in ", out)
}

stack_rows <- function(...) do.call(rbind, unname(Map(...)))

# One table from the table that `f` makes of each item, with the item's name in the column `label`.
stack_named <- function(items, label, f) {
  stack_rows(names(items), items, f = function(name, item) {
    table <- f(item)
    if (NROW(table)) cbind(setNames(data.frame(name), label), table)
  })
}
