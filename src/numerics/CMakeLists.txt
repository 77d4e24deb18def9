# Exact sums, error bars of time series, polynomial roots, and functions with the same bits everywhere.
carom_module(USES core LIBRARIES Eigen3::Eigen hwy::hwy)
