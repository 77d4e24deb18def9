# What happens between epochs: growth, rescaling, the collapse guard, changes of the walls, sinks and sources.
carom_module(USES particles/schedule particles/validation PUBLIC_HEADERS particles/execution.hpp)
