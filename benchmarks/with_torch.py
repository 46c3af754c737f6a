"""PyTorch in eager mode: its own optimisers, and the torch-levenberg-marquardt package."""

from functools import partial
from itertools import pairwise

import torch
import torch_levenberg_marquardt as tlm
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)


def prepare(train, workload, X, y):
    X, y, start = torch.tensor(X), torch.tensor(y), torch.tensor(workload.start())
    activation = nn.Tanh if workload.activation == "tanh" else nn.Sigmoid

    def fit():
        parts = [part for shape in pairwise(workload.sizes) for part in (nn.Linear(*shape), activation())]
        model = nn.Sequential(*parts[:-1])
        vector_to_parameters(start.clone(), model.parameters())
        train(model, X, y, workload.epochs)
        return parameters_to_vector(model.parameters()).detach().numpy()

    return fit


def marquardt(model, X, y, epochs):
    module = tlm.training.LevenbergMarquardtModule(model, tlm.loss.MSELoss(), solve_method="cholesky")
    for _ in range(epochs):
        module.training_step(X, y)


def backward(model, X, y):
    model.zero_grad()
    loss = nn.functional.mse_loss(model(X), y)
    loss.backward()
    return loss


def sgd(model, X, y, epochs):
    optimiser = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
    for _ in range(epochs):
        backward(model, X, y)
        optimiser.step()


def lbfgs(model, X, y, epochs):
    limits = {"max_iter": epochs, "max_eval": 10 * epochs, "tolerance_grad": 0, "tolerance_change": 0}
    optimiser = torch.optim.LBFGS(model.parameters(), history_size=10, line_search_fn="strong_wolfe", **limits)
    optimiser.step(partial(backward, model, X, y))


METHODS = {
    "trainlm": ("Levenberg-Marquardt", partial(prepare, marquardt)),
    "traingdx": ("SGD with momentum", partial(prepare, sgd)),
    "trainscg": ("LBFGS", partial(prepare, lbfgs)),  # it has no conjugate gradient
    "lbfgs": ("LBFGS", partial(prepare, lbfgs)),
}
