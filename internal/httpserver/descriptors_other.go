//go:build !unix

package httpserver

import "math"

func getDescriptorLimit() uint64 { return math.MaxUint64 }
