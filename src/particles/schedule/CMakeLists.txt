# The schedulers, which carry out one epoch's events with the same bits.
carom_module(USES particles/measure)
