# A cv.glmnet object as an R user would hand it over: the bytes of its .rds file.

x <- input("x")
colnames(x) <- paste0("x", seq_len(ncol(x)) - 1)
y <- input("y")
if (input("family") == "cox") y <- survival::Surv(y[, 2], y[, 1])
set.seed(1)
path <- file.path(folder, "model.rds")
saveRDS(suppressWarnings(glmnet::cv.glmnet(x, y, family = input("family"), alpha = 0.5, nfolds = 3)), path)
answer("bytes", as.integer(readBin(path, "raw", file.size(path))))
