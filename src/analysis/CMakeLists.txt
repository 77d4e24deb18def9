# Averages over snapshots of the particles. Each analysis is one file in kinds/, which declares its own scenario keys.
carom_module(USES particles scenario/schema LIBRARIES hwy::hwy)
