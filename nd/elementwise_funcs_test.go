package nd_test

import (
	"strings"

	"github.com/clove/clove/nd"
)

// build returns the expression that a fixture names.
func (c *ufuncCase) build(args []nd.Expr) nd.Expr {
	if target, ok := strings.CutPrefix(c.Func, "AsType("); ok {
		return args[0].AsType(ufuncTypes[strings.TrimSuffix(target, ")")])
	}
	switch {
	case len(args) == 1:
		return unaryUfuncs[c.Func](args[0])
	case len(args) == 2:
		return binaryUfuncs[c.Func](args[0], args[1])
	case c.Func == "Clip":
		return nd.Clip(args[0], args[1], args[2])
	}
	return nd.Where(args[0], args[1], args[2])
}

var unaryUfuncs = map[string]func(nd.Expr) nd.Expr{
	"Abs":          nd.Abs[nd.Expr],
	"Angle":        nd.Angle[nd.Expr],
	"ArcCos":       nd.ArcCos[nd.Expr],
	"ArcCosPi":     nd.ArcCosPi[nd.Expr],
	"ArcCosh":      nd.ArcCosh[nd.Expr],
	"ArcSin":       nd.ArcSin[nd.Expr],
	"ArcSinPi":     nd.ArcSinPi[nd.Expr],
	"ArcSinh":      nd.ArcSinh[nd.Expr],
	"ArcTan":       nd.ArcTan[nd.Expr],
	"ArcTanPi":     nd.ArcTanPi[nd.Expr],
	"ArcTanh":      nd.ArcTanh[nd.Expr],
	"BitwiseCount": nd.BitwiseCount[nd.Expr],
	"Cbrt":         nd.Cbrt[nd.Expr],
	"Ceil":         nd.Ceil[nd.Expr],
	"Conj":         nd.Conj[nd.Expr],
	"Cos":          nd.Cos[nd.Expr],
	"CosPi":        nd.CosPi[nd.Expr],
	"Cosh":         nd.Cosh[nd.Expr],
	"Deg2Rad":      nd.Deg2Rad[nd.Expr],
	"Erf":          nd.Erf[nd.Expr],
	"Erfc":         nd.Erfc[nd.Expr],
	"Exp":          nd.Exp[nd.Expr],
	"Exp10":        nd.Exp10[nd.Expr],
	"Exp2":         nd.Exp2[nd.Expr],
	"Expm1":        nd.Expm1[nd.Expr],
	"FAbs":         nd.FAbs[nd.Expr],
	"Floor":        nd.Floor[nd.Expr],
	"Gamma":        nd.Gamma[nd.Expr],
	"GammaLn":      nd.GammaLn[nd.Expr],
	"ILogB":        nd.ILogB[nd.Expr],
	"Imag":         nd.Imag[nd.Expr],
	"Invert":       nd.Invert[nd.Expr],
	"IsFinite":     nd.IsFinite[nd.Expr],
	"IsInf":        nd.IsInf[nd.Expr],
	"IsNaN":        nd.IsNaN[nd.Expr],
	"Log":          nd.Log[nd.Expr],
	"Log10":        nd.Log10[nd.Expr],
	"Log1p":        nd.Log1p[nd.Expr],
	"Log2":         nd.Log2[nd.Expr],
	"LogB":         nd.LogB[nd.Expr],
	"LogicalNot":   nd.LogicalNot[nd.Expr],
	"Neg":          nd.Neg[nd.Expr],
	"Positive":     nd.Positive[nd.Expr],
	"Rad2Deg":      nd.Rad2Deg[nd.Expr],
	"Real":         nd.Real[nd.Expr],
	"Reciprocal":   nd.Reciprocal[nd.Expr],
	"Rint":         nd.Rint[nd.Expr],
	"RoundAway":    nd.RoundAway[nd.Expr],
	"Sign":         nd.Sign[nd.Expr],
	"SignBit":      nd.SignBit[nd.Expr],
	"Sin":          nd.Sin[nd.Expr],
	"SinPi":        nd.SinPi[nd.Expr],
	"Sinc":         nd.Sinc[nd.Expr],
	"Sinh":         nd.Sinh[nd.Expr],
	"Spacing":      nd.Spacing[nd.Expr],
	"Sqrt":         nd.Sqrt[nd.Expr],
	"Square":       nd.Square[nd.Expr],
	"Tan":          nd.Tan[nd.Expr],
	"TanPi":        nd.TanPi[nd.Expr],
	"Tanh":         nd.Tanh[nd.Expr],
	"Trunc":        nd.Trunc[nd.Expr],

	"NaNToNum":         func(x nd.Expr) nd.Expr { return nd.NaNToNum(x) },
	"NaNToNum(1,2,-3)": func(x nd.Expr) nd.Expr { return nd.NaNToNum(x, nd.NaNTo(1), nd.PosInfTo(2), nd.NegInfTo(-3)) },
	"Round(0)":         func(x nd.Expr) nd.Expr { return nd.Round(x, 0) },
	"Round(2)":         func(x nd.Expr) nd.Expr { return nd.Round(x, 2) },
	"Round(-1)":        func(x nd.Expr) nd.Expr { return nd.Round(x, -1) },
	"Modf.fraction":    func(x nd.Expr) nd.Expr { fraction, _ := nd.Modf(x); return fraction },
	"Modf.whole":       func(x nd.Expr) nd.Expr { _, whole := nd.Modf(x); return whole },
	"Frexp.mantissa":   func(x nd.Expr) nd.Expr { mantissa, _ := nd.Frexp(x); return mantissa },
	"Frexp.exponent":   func(x nd.Expr) nd.Expr { _, exponent := nd.Frexp(x); return exponent },
}

var binaryUfuncs = map[string]func(a, b nd.Expr) nd.Expr{
	"Add":          nd.Add[nd.Expr, nd.Expr],
	"ArcTan2":      nd.ArcTan2[nd.Expr, nd.Expr],
	"ArcTan2Pi":    nd.ArcTan2Pi[nd.Expr, nd.Expr],
	"BitwiseAnd":   nd.BitwiseAnd[nd.Expr, nd.Expr],
	"BitwiseOr":    nd.BitwiseOr[nd.Expr, nd.Expr],
	"BitwiseXor":   nd.BitwiseXor[nd.Expr, nd.Expr],
	"Complex":      nd.Complex[nd.Expr, nd.Expr],
	"CopySign":     nd.CopySign[nd.Expr, nd.Expr],
	"Div":          nd.Div[nd.Expr, nd.Expr],
	"Equal":        nd.Equal[nd.Expr, nd.Expr],
	"FMax":         nd.FMax[nd.Expr, nd.Expr],
	"FMin":         nd.FMin[nd.Expr, nd.Expr],
	"FloatPower":   nd.FloatPower[nd.Expr, nd.Expr],
	"FloorDiv":     nd.FloorDiv[nd.Expr, nd.Expr],
	"FMod":         nd.FMod[nd.Expr, nd.Expr],
	"GCD":          nd.GCD[nd.Expr, nd.Expr],
	"Greater":      nd.Greater[nd.Expr, nd.Expr],
	"GreaterEqual": nd.GreaterEqual[nd.Expr, nd.Expr],
	"Heaviside":    nd.Heaviside[nd.Expr, nd.Expr],
	"Hypot":        nd.Hypot[nd.Expr, nd.Expr],
	"LCM":          nd.LCM[nd.Expr, nd.Expr],
	"Ldexp":        nd.Ldexp[nd.Expr, nd.Expr],
	"LeftShift":    nd.LeftShift[nd.Expr, nd.Expr],
	"Less":         nd.Less[nd.Expr, nd.Expr],
	"LessEqual":    nd.LessEqual[nd.Expr, nd.Expr],
	"LogAddExp":    nd.LogAddExp[nd.Expr, nd.Expr],
	"LogAddExp2":   nd.LogAddExp2[nd.Expr, nd.Expr],
	"LogicalAnd":   nd.LogicalAnd[nd.Expr, nd.Expr],
	"LogicalOr":    nd.LogicalOr[nd.Expr, nd.Expr],
	"LogicalXor":   nd.LogicalXor[nd.Expr, nd.Expr],
	"Maximum":      nd.Maximum[nd.Expr, nd.Expr],
	"Minimum":      nd.Minimum[nd.Expr, nd.Expr],
	"Mod":          nd.Mod[nd.Expr, nd.Expr],
	"Mul":          nd.Mul[nd.Expr, nd.Expr],
	"NextAfter":    nd.NextAfter[nd.Expr, nd.Expr],
	"NotEqual":     nd.NotEqual[nd.Expr, nd.Expr],
	"Pow":          nd.Pow[nd.Expr, nd.Expr],
	"RightShift":   nd.RightShift[nd.Expr, nd.Expr],
	"Sub":          nd.Sub[nd.Expr, nd.Expr],

	"IsClose":               func(a, b nd.Expr) nd.Expr { return nd.IsClose(a, b) },
	"IsClose(0.3,0.7,true)": func(a, b nd.Expr) nd.Expr { return nd.IsClose(a, b, nd.RTol(0.3), nd.ATol(0.7), nd.EqualNaN) },
}
