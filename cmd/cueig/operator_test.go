package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/cueig/cueig/internal/tool/cli"
)

// isingSum is the open chain at J = h = 1, whose lowest level is isingGround.
func isingSum(sites int) string {
	text := "-1 [X0]"
	for i := 1; i < sites; i++ {
		text += fmt.Sprintf(" + -1 [X%d] + -1 [Z%d Z%d]", i, i-1, i)
	}
	return text
}

func isingGround(sites int) float64 { return 1 - 1/math.Sin(math.Pi/float64(4*sites+2)) }

func TestOperatorsStaySparse(t *testing.T) {
	// A star, whose lowest level is minus the square root of its number of arms.
	const arms = 90_000
	var list strings.Builder
	for i := range arms {
		fmt.Fprintln(&list, i+2, 1, 1)
	}
	market := fmt.Sprintf("%%%%MatrixMarket matrix coordinate real symmetric\n%d %[1]d %d\n", arms+1, arms)
	for name, c := range map[string]struct {
		file  string
		want  float64
		flags []string
	}{
		"a Pauli sum":   {isingSum(13), isingGround(13), []string{"--lowest", "2", "--max-size", "1MiB"}},
		"the highest":   {isingSum(12), -isingGround(12), []string{"--highest", "1", "--type", "complex64"}},
		"a tolerance":   {isingSum(12), isingGround(12), []string{"--lowest", "1", "--tolerance", "1e-6"}},
		"a small sum":   {"3 [Y0 X1] + 4 [Z0]", -5, []string{"--lowest", "1", "--algorithm", "iterative"}},
		"Matrix Market": {market + list.String(), -300, []string{"--lowest", "1"}},
		"a list":        {"row col value\n" + list.String(), -300, []string{"--lowest", "1"}},
	} {
		got := ask[[]float64](t, c.file, append([]string{"solve", "--check"}, c.flags...)...)
		if got.Algorithm != "iterative" || !(math.Abs(got.Values[0]-c.want) < 1e-9) || got.Residual == nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := ask[[]float64](t, isingSum(4), "solve", "--lowest", "1", "--tolerance", "1e-9"); got.Algorithm == "iterative" {
		t.Errorf("got %+v", got)
	}

	tool(t, isingSum(30), "solve").expectFailure(t, cli.ExitFailure, "--lowest")
	tool(t, market+list.String(), "solve").expectFailure(t, cli.ExitFailure, "--lowest")
	tool(t, "", "demo", "ising", "--sites", "24").expectFailure(t, cli.ExitFailure, "--lowest")
	tool(t, isingSum(12)+" + 1j [X3]", "solve", "--lowest", "1").expectFailure(t, cli.ExitFailure, "not Hermitian")
	tool(t, isingSum(12), "solve", "--lowest", "1", "--tolerance", "0").expectFailure(t, cli.ExitUsage, "between 0 and 1")
	tool(t, isingSum(12), "solve", "--algorithm", "iterative").expectFailure(t, cli.ExitUsage, "--lowest")
}

func TestCheckSaysWhenToleranceAllowsTheResidual(t *testing.T) {
	for flags, want := range map[string]bool{"": false, "--tolerance 1e-4": true} {
		got := tool(t, isingSum(12), strings.Fields("solve --lowest 1 --check "+flags)...)
		if got.status != 0 || strings.Contains(got.stdout, "--tolerance allows") != want {
			t.Errorf("%q: got %+v", flags, got)
		}
	}
}

func TestLargeDemosIterate(t *testing.T) {
	for _, args := range []string{
		"ising --sites 13 --lowest 10 --check", "ising --sites 12 --periodic --highest 3 --type float32",
		"heisenberg --sites 14 --lowest 4 --tolerance 1e-8 --check",
	} {
		if got := ask[[]float64](t, "", strings.Fields("demo "+args)...); got.Algorithm != "iterative" || len(got.Known) == 0 {
			t.Errorf("%s: got %+v", args, got)
		}
	}
	if got := ask[[][]float64](t, "", strings.Fields("demo ising --sites 12 --sweep 5 --check")...); got.Algorithm != "iterative" || len(got.Known) != 5 {
		t.Errorf("got %+v", got)
	}
}
