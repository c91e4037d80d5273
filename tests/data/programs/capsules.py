"""Programs to save as capsules. check_capsules.py says what each should get. Usage: python capsules.py NAME"""
import os
import sys

from models import capture, gpt_step, replay


def gpt_train_expandable():
    os.environ["PYTORCH_ALLOC_CONF"] = "expandable_segments:True"
    step = gpt_step()
    replay(capture(step)[0], 10)


def resnet50():
    import torch
    import torchvision
    model, x = torchvision.models.resnet50().cuda().eval(), torch.randn(8, 3, 224, 224, device="cuda")
    with torch.no_grad():
        replay(capture(lambda: model(x))[0])


def compiled():
    import torch
    layer = torch.nn.TransformerEncoderLayer(256, 4, batch_first=True, dropout=0.0).cuda().half()
    step = torch.compile(lambda x: layer(x).softmax(-1).argmax(-1), mode="reduce-overhead")
    for _ in range(4):
        step(torch.randn(4, 32, 256, device="cuda", dtype=torch.half)).tolist()


def triton_twins():
    """Three kernels of one name, and the largest integer as a sentinel."""
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def shift(x, slots, BY: tl.constexpr):
        at = tl.arange(0, 1024)
        tl.store(x + at, tl.load(x + at) * 2 + BY)
        tl.store(slots + at, tl.where(at % 4 == 0, at, 2**31 - 1))
    x, slots = torch.ones(1024, device="cuda"), torch.zeros(1024, device="cuda", dtype=torch.int32)
    replay(capture(lambda: [shift[(1,)](x, slots, by) for by in (3, 5, 7)])[0], 1)


def cupy_variable():
    """A __device__ variable that carries on from launch to launch."""
    import cupy
    count = cupy.RawKernel("""__device__ int calls = 100;
        extern "C" __global__ void count(double* x) { x[0] += ++calls; }""", "count")
    x, stream = cupy.zeros(1000), cupy.cuda.Stream(non_blocking=True)
    y = cupy.tanh(x)
    count((1,), (1,), (x,))
    cupy.cuda.Device().synchronize()
    with stream:
        stream.begin_capture()
        count((1,), (1,), (x,))
        cupy.tanh(x, out=y)
        graph = stream.end_capture()
        for _ in range(3):
            graph.launch()
    stream.synchronize()
    print(x[0])


def pinned_and_ballast():
    import torch
    ballast = torch.randn(1 << 28, device="cuda")
    request, answer = torch.arange(4096.0).pin_memory(), torch.zeros(4096).pin_memory()
    replay(capture(lambda: answer.copy_(request.to("cuda", non_blocking=True).sin(), non_blocking=True))[0], 1)
    print(answer[1].item(), len(ballast))


def masks_ok():
    """Infinities of a mask, a NaN that is masked, and integers with the bits of one."""
    import torch
    x = torch.randn(8, 64, 64, device="cuda")
    future = torch.ones(64, 64, device="cuda", dtype=torch.bool).triu(1)

    def step():
        weights = x.half().masked_fill(future, float("-inf")).softmax(-1)
        safe = torch.where(x > 0, x.log(), 0)
        return weights, safe, torch.full((4096,), 2**31 - 1, device="cuda", dtype=torch.int32), torch.arange(40000, device="cuda")
    graph, results = capture(step)
    replay(graph, 3)


def nan_f32():
    """The same NaNs at every launch, in a tensor that is kept."""
    import torch
    first, second = torch.nn.Linear(512, 512).cuda(), torch.nn.Linear(512, 10).cuda()
    x = torch.randn(32, 512, device="cuda")

    @torch.no_grad()
    def step():
        hidden = first(x).tanh()
        logs = hidden.log()  # CAUSE
        return logs, second(logs).softmax(-1)
    graph, results = capture(step)
    replay(graph, 3)


def nan_f16():
    """One element of one row overflows, from the third launch on. An earlier NaN is masked."""
    import torch
    x, mix = torch.randn(16, 256, device="cuda").half(), torch.randn(256, 256, device="cuda").half()

    def step():
        safe = torch.where(x > 0, x.sqrt(), 0)
        squares = x * x
        centred = squares - squares.amax(-1, keepdim=True)  # CAUSE
        return (centred + safe) @ mix
    graph, out = capture(step)
    for launch in range(1, 6):
        if launch == 3:
            x[5, 8] = 300
        graph.replay()
    print("NaN:", out.isnan().any().item())


def nan_from_outside():
    import torch
    layer, x = torch.nn.Linear(256, 256).cuda().bfloat16(), torch.randn(8, 256, device="cuda").bfloat16()

    @torch.no_grad()
    def step():
        scaled = x * 2
        return layer(scaled).relu()  # CAUSE
    graph, out = capture(step)
    layer.weight.data[3, 7] = float("nan")
    replay(graph, 1)


def nan_compiled():
    import torch
    weight = torch.randn(256, 256, device="cuda")

    @torch.compile(mode="reduce-overhead")
    def step(x):
        hidden = x.tanh() @ weight
        return hidden.rsqrt() @ weight  # CAUSE
    for _ in range(4):
        step(torch.randn(8, 256, device="cuda")).sum().item()


def nan_then_assert():
    import torch
    x = torch.ones(1024, device="cuda")

    def step():
        shares = x / x.sum()  # CAUSE
        torch._assert_async((shares >= 0).all())
    graph, _ = capture(step)
    x.zero_()
    replay(graph, 1)


def borrow(tensor):
    replay(capture(lambda: tensor + 1)[0], 1)


def ipc():
    import torch
    lent = torch.ones(1024, device="cuda")
    child = torch.multiprocessing.get_context("spawn").Process(target=borrow, args=(lent,))
    child.start()
    child.join()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
