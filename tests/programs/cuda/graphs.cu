// Correct uses of graphs. Each case checks its own results.

#include "common.cuh"

void captured_graph() {
  int *a = zeros(), *scratch, *pinned;
  cudaStream_t stream = new_stream(), side = new_stream();
  cudaGraph_t graph;
  cudaGraphExec_t executable = nullptr;
  cudaGraphExecUpdateResultInfo result;
  OK(cudaMallocHost(&pinned, BYTES));
  for (int base : {1, 10}) {
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    order(stream, side);
    fill<<<1, N, 0, side>>>(a, base);
    order(side, stream);
    OK(cudaMemcpyAsync(pinned, a, BYTES, cudaMemcpyDeviceToHost, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(executable ? cudaGraphExecUpdate(executable, graph, &result) : cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphLaunch(executable, side));
    OK(cudaStreamSynchronize(side));
    EXPECT(pinned[2] == base + 2);
  }
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, BYTES, stream));
  fill<<<1, N, 0, stream>>>(scratch, 0);
  add<<<1, N, 0, stream>>>(a, scratch);
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  GIVES(cudaGraphExecUpdate(executable, graph, &result), cudaErrorGraphExecUpdateFailure);
  OK(cudaGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < 3; ++i) OK(cudaGraphLaunch(executable, stream));
  EXPECT(item(a, 2) == 18);
}

void refused_captures() {
  int *a = zeros();
  cudaStream_t stream = new_stream(cudaStreamDefault), side = new_stream();
  cudaGraph_t graph;
  GIVES(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  GIVES(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  GIVES(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  GIVES(cudaMemsetAsync(a, 0, BYTES, cudaStreamLegacy), cudaErrorStreamCaptureImplicit);
  GIVES(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  order(stream, side);
  fill<<<1, N, 0, side>>>(a, 1);
  GIVES(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureUnjoined);
  EXPECT(item(a, 1) == 0);
}

void built_graph() {
  static int host[N], sum;
  int *a = zeros(), *b = zeros(), base = 1;
  void *filled[] = {&a, &base}, *added[] = {&b, &a};
  cudaGraph_t graph, inner, clone;
  cudaGraphNode_t roots[2], node, child, copy, last;
  cudaGraphExec_t executable;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphCreate(&inner, 0));
  cudaKernelNodeParams first = {reinterpret_cast<void *>(fill), 1, N, 0, filled};
  cudaKernelNodeParams second = {reinterpret_cast<void *>(add), 1, N, 0, added};
  cudaMemsetParams set = {b, 0, 1000, 4, N, 1};
  cudaHostNodeParams summing = {[](void *) { sum += host[2]; }, nullptr};
  OK(cudaGraphAddHostNode(&last, graph, nullptr, 0, &summing));
  OK(cudaGraphAddKernelNode(&roots[0], graph, nullptr, 0, &first));
  OK(cudaGraphAddMemsetNode(&roots[1], graph, nullptr, 0, &set));
  OK(cudaGraphAddKernelNode(&node, inner, nullptr, 0, &second));
  OK(cudaGraphAddChildGraphNode(&child, graph, roots, 2, inner));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &child, 1, host, b, BYTES, cudaMemcpyDeviceToHost));
  size_t nodes, edges;
#if CUDART_VERSION < 13000
  OK(cudaGraphAddDependencies(graph, &copy, &last, 1));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
#else
  OK(cudaGraphAddDependencies(graph, &copy, &last, nullptr, 1));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
#endif
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphGetNodes(clone, nullptr, &nodes));
  EXPECT(nodes == 5 && edges == 4);
  OK(cudaGraphNodeFindInClone(&node, roots[0], clone));
  OK(cudaGraphInstantiate(&executable, clone, 0));
  OK(cudaGraphLaunch(executable, 0));
  cudaKernelNodeParams changed;
  OK(cudaGraphKernelNodeGetParams(node, &changed));
  EXPECT(*static_cast<int *>(changed.kernelParams[1]) == 1);
  cudaMemsetParams got;
  OK(cudaGraphMemsetNodeGetParams(roots[1], &got));
  EXPECT(got.dst == b && got.value == 1000 && got.elementSize == 4 && got.width == N);
  base = 50, changed.kernelParams = filled;
  OK(cudaGraphExecKernelNodeSetParams(executable, node, &changed));
  OK(cudaGraphLaunch(executable, 0));
  OK(cudaStreamSynchronize(0));
  EXPECT(sum == 1003 + 1052);
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {CASE(captured_graph), CASE(refused_captures), CASE(built_graph)});
}
