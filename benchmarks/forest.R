# Fits one peer on one thread. Prints the seconds taken, then a score for each unseen patient
# or, for "importance", each variable.
# Arguments: peer, file, training rows, trees, leaf size.
arguments <- commandArgs(trailingOnly = TRUE)
cohort <- read.csv(arguments[2])
seen <- seq_len(as.integer(arguments[3]))
trees <- as.integer(arguments[4])
leaf <- as.integer(arguments[5])
options(rf.cores = 1, mc.cores = 1)
suppressMessages(library(survival))
set.seed(0)

if (arguments[1] == "randomForestSRC") {
  library(randomForestSRC)
  seconds <- system.time(
    forest <- rfsrc(Surv(time, event) ~ ., cohort[seen, ], ntree = trees, nodesize = leaf, perf.type = "none")
  )
  score <- predict(forest, cohort[-seen, ], perf.type = "none")$predicted
} else if (arguments[1] == "importance") {
  library(randomForestSRC)
  forest <- rfsrc(Surv(time, event) ~ ., cohort[seen, ], ntree = trees, nodesize = leaf)
  seconds <- system.time(score <- vimp(forest, importance = "permute")$importance)
} else {
  library(ranger)
  seconds <- system.time(
    forest <- ranger(Surv(time, event) ~ ., cohort[seen, ], num.trees = trees, min.bucket = leaf,
                     splitrule = "extratrees", num.threads = 1, oob.error = FALSE, verbose = FALSE)
  )
  score <- rowSums(predict(forest, cohort[-seen, ], num.threads = 1, verbose = FALSE)$chf)
}
cat(seconds[["elapsed"]], score, sep = "\n")
