# Covariate projection ----

squares <- function(x) colSums(as.matrix(x)^2)
ratio <- function(a, b) a / ifelse(b > 0, b, Inf)
span <- function(terms, n) qr(do.call(cbind, c(list(rep(1, n)), unname(terms))))

# Residuals on the terms. A column that they use up is zeros, not rounding noise.
adjust <- function(x, terms) {
  left <- qr.resid(span(terms, NROW(x)), as.matrix(x))
  left[, squares(left) <= 1e-14 * squares(x)] <- 0
  left
}
share_left <- function(x, net) 1 - ratio(squares(x) - squares(net), squares(x))

# The share of each column's variance that each term removes in its turn.
partition <- function(x, terms) {
  left <- sapply(0:length(terms), function(k) share_left(x, adjust(x, terms[seq_len(k)])))
  shares <- -diff(t(cbind(left, 0)))
  data.frame(column = rep(colnames(x), each = nrow(shares)), source = c(names(terms), "residual"), share = c(shares))
}

# A block stands for itself by the target score of its own model of the outcome, by its leading
# principal components, or by all of its columns.
reduce_block <- function(name, x, y, splits) {
  count <- c(column(settings$block_components, name), NA)[1]
  block <- switch(settings$block_adjustment,
    target = {
      model <- validated_model(x, y, splits, count)
      scores <- matrix(model$score, dimnames = list(NULL, paste(name, "score")))
      list(scores = scores[, model$count > 0, drop = FALSE], count = model$count, model = model)
    },
    components = {
      pca <- prcomp(x, tol = 1e-7)
      if (is.na(count)) count <- 1 + sum(cumsum(pca$sdev^2) < settings$principal_share * sum(pca$sdev^2))
      scores <- pca$x[, seq_len(min(count, ncol(pca$x))), drop = FALSE]
      colnames(scores) <- sprintf("%s PC%d", name, seq_len(ncol(scores)))
      list(scores = scores, count = ncol(scores))
    },
    span = list(scores = x, count = qr(x)$rank)
  )
  within <- function(v) 1 - sum(adjust(v, list(block$scores))^2) / sum(v^2)
  block$summary <- data.frame(
    n_columns = ncol(x), n_components = block$count,
    block_variance_explained = within(x), outcome_variance_explained = within(y)
  )
  block$summary$q2 <- block$model$q2
  block
}
