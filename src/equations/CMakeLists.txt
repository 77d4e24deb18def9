# Typed models. reading/ turns a scenario's formulas into a Chart, and running/ takes members through that chart.
carom_module(USES hybrid scenario/schema)
