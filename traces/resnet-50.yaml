# ResNet-50 v1.5 on one 224 x 224 image, shapes only. A convolution is a GEMM whose M is the output
# pixels, N the filters, and K the filter's area times the input channels.
notes:
  - Each input patch is counted as its own row of A (im2col).
  - "Left out, as they are not GEMMs: batch normalisation, ReLU, pooling and residual sums."
gemms:
  - {name: conv1, m: 12544, n: 64, k: 147}
  - {name: layer1.0.conv1, m: 3136, n: 64, k: 64}
  - {name: layer1.0.downsample, m: 3136, n: 256, k: 64}
  - {name: layer1.conv1, m: 3136, n: 64, k: 256, count: 2}
  - {name: layer1.conv2, m: 3136, n: 64, k: 576, count: 3}
  - {name: layer1.conv3, m: 3136, n: 256, k: 64, count: 3}
  - {name: layer2.0.conv1, m: 3136, n: 128, k: 256}
  - {name: layer2.0.downsample, m: 784, n: 512, k: 256}
  - {name: layer2.conv1, m: 784, n: 128, k: 512, count: 3}
  - {name: layer2.conv2, m: 784, n: 128, k: 1152, count: 4}
  - {name: layer2.conv3, m: 784, n: 512, k: 128, count: 4}
  - {name: layer3.0.conv1, m: 784, n: 256, k: 512}
  - {name: layer3.0.downsample, m: 196, n: 1024, k: 512}
  - {name: layer3.conv1, m: 196, n: 256, k: 1024, count: 5}
  - {name: layer3.conv2, m: 196, n: 256, k: 2304, count: 6}
  - {name: layer3.conv3, m: 196, n: 1024, k: 256, count: 6}
  - {name: layer4.0.conv1, m: 196, n: 512, k: 1024}
  - {name: layer4.0.downsample, m: 49, n: 2048, k: 1024}
  - {name: layer4.conv1, m: 49, n: 512, k: 2048, count: 2}
  - {name: layer4.conv2, m: 49, n: 512, k: 4608, count: 3}
  - {name: layer4.conv3, m: 49, n: 2048, k: 512, count: 3}
  - {name: fc, m: 1, n: 1000, k: 2048}
