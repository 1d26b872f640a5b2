module github.com/cueig/cueig

go 1.24.0
