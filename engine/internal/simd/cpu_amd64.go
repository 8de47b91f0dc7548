package simd

import "golang.org/x/sys/cpu"

// hasAVX512 says that the assembly kernels can run: on Intel from Ice Lake and on AMD from Zen 4. Tests switch it off.
var hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL &&
	cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasBMI2
