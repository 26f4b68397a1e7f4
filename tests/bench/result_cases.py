"""Kernels of llm.c and NVIDIA's cuda-samples, each with inputs and what NumPy says it computes."""
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.generic]
Arrays = dict[str, Array]

LLMC = "karpathy/llm.c"
SAMPLES = "NVIDIA/cuda-samples"
TECHNIQUES = "Samples/2_Concepts_and_Techniques/"


@dataclass
class Case:
    repo: str
    path: str
    launch: str
    inputs: Arrays
    reference: Callable[..., Arrays]  # of the inputs, as float64 where they are real
    tolerance: float = 1e-5
    flags: list[str] = field(default_factory=list)
    defined_in: str = ""  # where that is not `path`

    @property
    def kernel(self) -> str:
        return self.launch.split("<<<")[0]


RANDOM = np.random.default_rng(15)


def reals(*shape: int) -> Array:
    return RANDOM.standard_normal(shape).astype(np.float32)


def bfloats(*shape: int) -> Array:
    return (reals(*shape).view(np.uint32) & 0xFFFF0000).view(np.float32)


def words(count: int, end: int, kind: type = np.uint32) -> Array:
    return RANDOM.integers(0, end, count).astype(kind)


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def layernorm(inp: Array, weight: Array, bias: Array) -> Arrays:
    mean, rstd = inp.mean(1), 1 / np.sqrt(inp.var(1) + 1e-5)
    return {"out": (inp - mean[:, None]) * rstd[:, None] * weight + bias, "mean": mean, "rstd": rstd}


def causal_attention(q: Array, k: Array, v: Array) -> Array:
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    return softmax(np.where(np.tri(q.shape[-2], dtype=bool), scores, -np.inf)) @ v


def fused_attention(inp: Array) -> Arrays:
    return {"out": causal_attention(*inp.transpose(2, 0, 3, 1, 4)).transpose(0, 2, 1, 3)}


def adamw(params_memory: Array, grads_memory: Array, m_memory: Array, v_memory: Array) -> Arrays:
    m = 0.9 * m_memory + 0.1 * grads_memory
    v = 0.99 * v_memory + 0.01 * grads_memory**2
    step = m / 0.5 / (np.sqrt(v / 0.25) + 0.001) + 0.1 * params_memory
    return {"params_memory": params_memory - 0.01 * step, "m_memory": m, "v_memory": v}


def sorted_pairs(d_SrcKey: Array, d_SrcVal: Array) -> Arrays:
    order = np.argsort(d_SrcKey.reshape(-1, 256), axis=1)
    return {name: np.take_along_axis(values.reshape(-1, 256), order, 1)
            for name, values in [("d_DstKey", d_SrcKey), ("d_DstVal", d_SrcVal)]}


def partial_histograms(d_Data: Array) -> Arrays:
    blocks = np.arange(d_Data.size).repeat(4) // 192 % 3
    return {"d_PartialHistograms": np.bincount(blocks * 256 + d_Data.view(np.uint8), minlength=768)}


def finite_differences(input: Array, stencil: Array, output: Array) -> Arrays:
    total = stencil[0] * input + sum(stencil[i] * np.roll(input, sign * i, axis)
                                     for i in range(1, 5) for sign in (1, -1) for axis in range(3))
    expected = output.copy()
    expected[4:-4, 4:-4, 4:-4] = total[4:-4, 4:-4, 4:-4]
    return {"output": expected}


def convolved(axis: int) -> Callable[..., Arrays]:
    return lambda d_Src, c_Kernel: {"d_Dst": np.apply_along_axis(np.convolve, axis, d_Src, c_Kernel, "same")}


def llmc(name: str, launch: str, inputs: Arrays, reference: Callable[..., Arrays], tolerance: float = 1e-5) -> Case:
    return Case(LLMC, f"dev/cuda/{name}.cu", launch, inputs, reference, tolerance)


def sample(path: str, launch: str, inputs: Arrays, reference: Callable[..., Arrays], defined_in: str = "") -> Case:
    flags = ["-ICommon", "-ISamples/5_Domain_Specific/FDTD3d/inc"]
    return Case(SAMPLES, path, launch, inputs, reference, flags=flags, defined_in=defined_in)


def all_cases() -> list[Case]:
    rows = {"inp": reals(12, 200)}
    normalised = {"inp": reals(16, 256), "weight": reals(256), "bias": reals(256)}
    keys = {"d_SrcKey": RANDOM.permutation(2048).astype(np.uint32), "d_SrcVal": words(2048, 1 << 32)}
    image = {"d_Src": reals(128, 256), "c_Kernel": reals(17)}
    heads = {name: reals(2, 2, 64, 16) for name in "QKV"}
    running = {"l": np.zeros(256, np.float32), "m": np.full(256, -1e4, np.float32), "O": np.zeros(4096, np.float32)}
    return [
        *(llmc("softmax_forward", f"{kernel}(N=12, C=200)", rows, lambda inp: {"out": softmax(inp)})
          for kernel in ["softmax_forward_kernel2<<<12,64,256>>>", "softmax_forward_online_kernel2<<<3,128>>>",
                         "softmax_forward_kernel7<<<12,64,16>>>"]),
        *(llmc("layernorm_forward", f"{kernel}(N=16, C=256)", normalised, layernorm)
          for kernel in ["layernorm_forward_kernel3<<<4,128>>>", "layernorm_forward_kernel5<<<16,64>>>",
                         "layernorm_forward_kernel6<<<4,(32,4),6144>>>"]),
        llmc("attention_forward",
             "attention_forward_kernel2<<<(2,2),32,10240>>>(N=64, d=16, Tc=2, Tr=2, Bc=32, Br=32, softmax_scale=0.25)",
             heads | running, lambda Q, K, V, **_: {"O": causal_attention(Q, K, V)}),
        llmc("attention_forward", "attention_forward_fused1<<<(6,2,2),128>>>(B=2, T=24, C=32, NH=2)",
             {"inp": reals(2, 24, 3, 2, 16), "preatt": reals(2304), "att": reals(2304)},
             lambda inp, **_: fused_attention(inp)),
        llmc("gelu_forward", "gelu_forward_kernel2<<<2,128>>>(N=2048)", {"inp": bfloats(2048)},
             lambda inp: {"out": inp / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (inp + 0.044715 * inp**3)))}, 1 / 128),
        llmc("crossentropy_forward", "crossentropy_forward_kernel1<<<2,32>>>(B=2, T=25, V=40)",
             {"probs": softmax(reals(50, 40)), "targets": words(50, 40, np.int32)},
             lambda probs, targets: {"losses": -np.log(probs[np.arange(50), targets])}),
        llmc("encoder_forward", "encoder_forward_kernel3<<<2,64>>>(B=2, T=8, C=64)",
             {"inp": words(16, 30, np.int32), "wte": bfloats(30, 64), "wpe": bfloats(8, 64)},
             lambda inp, wte, wpe: {"out": wte[inp].reshape(2, 8, 64) + wpe}, 1 / 128),
        llmc("matmul_forward", "matmul_forward_kernel4<<<(1,2),(16,16)>>>(C=64, OC=256)",
             {"inp": reals(128, 64), "weight": reals(256, 64), "bias": reals(256)},
             lambda inp, weight, bias: {"out": inp @ weight.T + bias}),
        llmc("adamw", "adamw_kernel2<<<4,256>>>(num_parameters=1000, learning_rate=0.01, beta1=0.9, beta2=0.99, "
             "beta1_correction=0.5, beta2_correction=0.25, eps=0.001, weight_decay=0.1)",
             {"params_memory": reals(1000), "grads_memory": reals(1000), "m_memory": reals(1000),
              "v_memory": reals(1000) ** 2}, adamw),
        sample(TECHNIQUES + "scan/scan.cu", "scanExclusiveShared<<<2,256>>>(size=512)", {"d_Src": words(2048, 1000)},
               lambda d_Src: {"d_Dst": d_Src.reshape(4, 512).cumsum(1) - d_Src.reshape(4, 512)}),
        sample(TECHNIQUES + "sortingNetworks/bitonicSort.cu", "bitonicSortShared<<<2,512>>>(arrayLength=256, dir=1)",
               keys, sorted_pairs),
        sample(TECHNIQUES + "sortingNetworks/oddEvenMergeSort.cu",
               "oddEvenMergeSortShared<<<2,512>>>(arrayLength=256, dir=1)", keys, sorted_pairs),
        sample(TECHNIQUES + "histogram/histogram256.cu", "histogram256Kernel<<<3,192>>>(dataCount=5000)",
               {"d_Data": words(5000, 1 << 32)}, partial_histograms),
        sample(TECHNIQUES + "reduction/reduction_kernel.cu", "reduce4<float, 256><<<4,256,1024>>>(n=2000)",
               {"g_idata": reals(2000)}, lambda g_idata: {"g_odata": np.pad(g_idata, (0, 48)).reshape(4, 512).sum(1)}),
        *(sample(TECHNIQUES + "convolutionSeparable/convolutionSeparable.cu",
                 f"{kernel}(imageW=256, imageH=128, pitch=256)", image, convolved(axis))
          for kernel, axis in [("convolutionRowsKernel<<<(2,32),(16,4)>>>", 1),
                               ("convolutionColumnsKernel<<<(16,2),(16,8)>>>", 0)]),
        sample("Samples/5_Domain_Specific/FDTD3d/src/FDTD3dGPU.cu",
               "FiniteDifferencesKernel<<<(2,2),(32,8)>>>(dimx=64, dimy=16, dimz=6)",
               {"input": reals(14, 24, 72), "stencil": reals(5), "output": reals(14, 24, 72)}, finite_differences,
               "Samples/5_Domain_Specific/FDTD3d/inc/FDTD3dGPUKernel.cuh"),
        sample("Samples/6_Performance/transpose/transpose.cu",
               "transposeNoBankConflicts<<<(4,2),(32,16)>>>(width=128, height=64)", {"idata": reals(64, 128)},
               lambda idata: {"odata": idata.T}),
    ]
