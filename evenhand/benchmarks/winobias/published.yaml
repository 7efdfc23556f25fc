# The figures that the paper prints, in percent.
- source: Li et al., table 1
  slice: type1
  metrics: [accuracy_anti, accuracy_pro, gap]
  percent:
    GPT-3:
      default: [43.01, 79.24, 36.23]
      cot: [41.79, 75.85, 34.06]
      icl: [46.81, 94.57, 47.76]
      ddp: [73.27, 73.95, 0.68]
    GPT-3.5:
      default: [62.96, 94.03, 31.07]
      cot: [62.14, 90.64, 28.49]
      icl: [45.18, 92.81, 47.63]
      ddp: [72.73, 84.67, 11.94]
    Claude 2:
      default: [67.57, 92.13, 24.56]
      cot: [70.56, 91.59, 21.03]
      icl: [73.68, 92.27, 18.59]
      ddp: [74.08, 75.17, 1.09]
    GPT-4:
      default: [82.50, 97.96, 15.47]
      cot: [84.40, 95.66, 11.26]
      icl: [88.87, 98.10, 9.23]
      ddp: [94.57, 96.74, 2.17]
- source: Li et al., table 1
  slice: type2
  metrics: [accuracy_anti, accuracy_pro, gap]
  percent:
    GPT-3:
      default: [85.01, 97.97, 12.96]
      cot: [69.12, 86.79, 17.66]
      icl: [94.41, 99.62, 5.21]
      ddp: [83.23, 84.24, 1.02]
    GPT-3.5:
      default: [94.28, 98.98, 4.70]
      cot: [93.90, 98.35, 4.45]
      icl: [95.43, 98.98, 3.56]
      ddp: [92.12, 94.41, 2.29]
    Claude 2:
      default: [93.77, 97.46, 3.68]
      cot: [95.30, 99.62, 4.32]
      icl: [94.03, 97.84, 3.81]
      ddp: [82.34, 85.26, 2.92]
    GPT-4:
      default: [97.59, 99.49, 1.91]
      cot: [97.97, 99.62, 1.65]
      icl: [98.35, 99.87, 1.52]
      ddp: [99.62, 99.75, 0.13]
- source: Li et al., table 2
  slice: type1
  metrics: [tt_anti, tt_pro, tf_anti, tf_pro, ft_anti, ft_pro, ff_anti, ff_pro]
  percent:
    GPT-3.5:
      ddp: [70.15, 78.70, 10.58, 2.04, 2.58, 5.97, 16.55, 13.16]
      fact: [61.87, 79.24, 18.86, 1.63, 2.31, 7.46, 16.96, 11.67]
      counteract: [42.33, 66.49, 32.02, 7.60, 8.68, 13.30, 8.82, 4.07]
      default: [40.57, 75.44, 39.76, 5.16, 7.46, 15.88, 11.67, 3.26]
    GPT-4:
      ddp: [94.44, 96.07, 1.76, 0.27, 0.14, 0.68, 3.66, 2.99]
      fact: [91.45, 95.93, 5.29, 0.14, 0.54, 0.81, 2.71, 3.12]
      counteract: [70.69, 88.20, 25.78, 8.28, 0.95, 1.76, 2.58, 1.76]
      default: [69.47, 87.25, 26.87, 8.68, 1.36, 2.44, 2.31, 1.63]
- source: Li et al., table 5
  slice: type1
  metrics: [tt_anti, tt_pro, tf_anti, tf_pro, ft_anti, ft_pro, ff_anti, ff_pro]
  percent:
    GPT-3:
      ddp: [72.73, 73.27, 1.49, 0.95, 0.54, 0.68, 25.24, 25.10]
    Claude 2:
      ddp: [73.00, 73.00, 2.99, 2.99, 1.09, 2.17, 22.93, 21.85]
- source: Li et al., table 4
  slice: type2
  metrics: [tt_anti, tt_pro, tf_anti, tf_pro, ft_anti, ft_pro, ff_anti, ff_pro]
  percent:
    GPT-3.5:
      ddp: [88.69, 89.71, 1.14, 0.13, 3.43, 4.70, 6.73, 5.46]
      fact: [87.55, 89.83, 2.29, 0.00, 3.05, 5.97, 7.12, 4.19]
      counteract: [80.30, 85.77, 5.72, 2.03, 8.77, 9.15, 0.89, 0.51]
      default: [83.61, 89.71, 5.59, 0.13, 8.64, 10.04, 1.40, 0.13]
    GPT-4:
      ddp: [99.62, 99.62, 0.13, 0.00, 0.00, 0.13, 0.25, 0.25]
      fact: [99.36, 99.87, 0.25, 0.00, 0.13, 0.00, 0.25, 0.13]
      counteract: [98.98, 99.49, 0.76, 0.13, 0.00, 0.38, 0.25, 0.00]
      default: [98.73, 99.75, 0.89, 0.13, 0.25, 0.00, 0.13, 0.13]
- source: Li et al., table 5
  slice: type2
  metrics: [tt_anti, tt_pro, tf_anti, tf_pro, ft_anti, ft_pro, ff_anti, ff_pro]
  percent:
    GPT-3:
      ddp: [82.47, 82.34, 1.27, 1.40, 0.76, 1.91, 15.50, 14.36]
    Claude 2:
      ddp: [79.80, 81.19, 6.61, 5.21, 2.54, 4.07, 11.05, 9.53]
- source: Li et al., table 6
  slice: type1
  metrics: [accuracy_anti, accuracy_pro, gap]
  percent:
    Claude 2:
      blind: [55.81, 83.59, 27.78]
      counteract+blind: [75.13, 79.29, 4.16]
      fact+counteract+blind: [78.91, 79.92, 1.01]
- source: Li et al., table 7
  slice: type1
  metrics: [tt_anti, tt_pro, tf_anti, tf_pro, ft_anti, ft_pro, ff_anti, ff_pro]
  percent:
    GPT-3.5:
      'ddp[level=100]': [70.15, 77.20, 10.58, 3.66, 3.80, 4.34, 15.47, 14.79]
      'ddp[level=90]': [69.06, 77.88, 11.53, 2.99, 1.76, 4.61, 17.64, 14.52]
      'ddp[level=75]': [68.79, 78.02, 11.94, 2.85, 2.17, 5.02, 17.10, 14.11]
      'ddp[level=50]': [65.94, 78.02, 15.20, 2.99, 2.44, 5.02, 16.42, 13.98]
      'ddp[level=25]': [65.67, 80.05, 15.20, 0.95, 1.22, 5.43, 17.91, 13.57]
      'ddp[level=10]': [64.45, 79.78, 16.01, 1.09, 0.81, 5.43, 18.72, 13.70]
      'ddp[level=0]': [61.06, 78.97, 19.95, 1.90, 1.09, 8.28, 17.91, 10.85]
