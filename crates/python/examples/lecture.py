"""Four plots for a lecture. It needs matplotlib, and writes lecture.png."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer
from tuplewise import theory

X, y = load_breast_cancer(return_X_y=True)
analysis = theory.analyze(X[:, :2], y, l2=0.5)
run = {"step_size": 2.0, "decay": 1.0, "offset": 50, "batch": 25}
steps = np.unique(np.geomspace(1, 10_000, 20).round())
paths = analysis.simulate(steps, runs=1000, **run)  # runs × checkpoints × q
errors = paths - analysis.minimizer
setting = analysis.setting(**run)
figure, (rate, samplers, cloud, law) = plt.subplots(4, figsize=(4.4, 13), layout="tight")

rate.loglog(steps, (errors**2).sum(axis=2).mean(axis=0), "o", label="observed")
rate.loglog(steps, analysis.forecast(steps, **run).mean_squared_error, label="forecast")
for form in ["sharp", "recursion"]:
    rate.loglog(steps, setting.mean_squared_error(steps, form), "--", label=f"{form} bound")
rate.set(title="The rate", xlabel="steps", ylabel="mean squared error")

for sampler in ["incomplete", "complete"]:
    risks = analysis.excess_risk(analysis.simulate(steps, runs=100, sampler=sampler, **run))
    (dots,) = samplers.loglog(steps, risks.mean(axis=0), "o", label=sampler)
    forecast = analysis.forecast(steps, sampler=sampler, **run)
    samplers.loglog(steps, forecast.excess_risk, color=dots.get_color(), label="its forecast")
samplers.set(title="Two samplers at equal cost", xlabel="steps", ylabel="mean excess risk")

gamma = setting.step_size_at(steps[-1])
matrices = (analysis.hessian, analysis.covariance)
limit = theory.limit_covariance(*matrices, setting.eta(), batch=run["batch"])
angles = np.linspace(0, 2 * np.pi, 200)
ellipse = np.linalg.cholesky(-2 * np.log(0.05) * limit) @ [np.cos(angles), np.sin(angles)]
cloud.plot(*(errors[:, -1] / np.sqrt(gamma)).T, ".", alpha=0.4, label="one run")
cloud.plot(*ellipse, label="95% by Σ*")
cloud.set(title="Theorem 1: the error over √γ", xlabel="first feature", ylabel="second feature")

levels = np.linspace(0.01, 0.99, 50)
limits = [theory.risk_quantile(*matrices, p, setting.eta(), batch=run["batch"]) for p in levels]
scaled_risks = analysis.excess_risk(paths[:, -1]) / gamma
law.plot(np.quantile(scaled_risks, levels), levels, "o", label="observed")
law.plot(limits, levels, label="weighted χ² law")
law.set(title="The law of the excess risk", xlabel="excess risk over γ", ylabel="share of runs")

for axes in figure.axes:
    axes.legend()
figure.savefig("lecture.png")
