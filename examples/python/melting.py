"""The orientational order of hard disks across melting, and its correlation in the liquid and in the solid."""

import matplotlib.pyplot as plt

import carom

sweep = carom.run("melting")

figure, (left, right) = plt.subplots(ncols=2, figsize=(11, 4), layout="constrained")
carom.plot.sweep(sweep, "global_order", ax=left)
carom.plot.order(sweep, "correlation", ax=right)
figure.savefig("melting.png")
