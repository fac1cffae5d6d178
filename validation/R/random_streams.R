# Successive calls of sample(), then runif() to show that the stream stands at the same place.

kind <- c(rejection = "Rejection", rounding = "Rounding")[[input("kind")]]
suppressWarnings(set.seed(input("seed"), sample.kind = kind))
n <- input("n")
size <- input("size")
times <- input("times")

answer("without_replacement", do.call(rbind, replicate(times, sample(n, size), FALSE)))
answer("with_replacement", do.call(rbind, replicate(times, sample(n, size, TRUE), FALSE)))
answer("next_uniforms", runif(5))
