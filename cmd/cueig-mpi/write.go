//go:build cueig_mpi

package main

import (
	"io"
	"slices"
)

// writeEntries is about how many entries a rank writes at a time: long writes from small buffers.
const writeEntries = 1 << 18

// write stores the first k columns from offset, line by line: a line is a column, or a row if byRows.
// It may overwrite scratch. The ranks that share some lines trade pieces until each holds a few whole
// ones, and so each write is to one range of the file. MPI's own collective write would do that too,
// but Open MPI's hangs when it fails on some of the ranks.
func (a matrix[R]) write(file io.WriterAt, offset int64, k int, byRows bool, scratch matrix[R]) (err error) {
	lines, length, axis, data := a.leading(k), a.n, 0, a.data
	if byRows {
		lines, length, axis, data = a.rows, k, 1, a.transposed(k, scratch)
	}
	if len(lines) == 0 {
		return nil
	}
	peers, place := a.shape[axis], a.place()[axis]
	held := make([][]int, peers) // each peer's indices along a line
	for p := range held {
		held[p] = a.dealt(p, peers, length)
	}
	turn := a.block // the lines that a peer takes at a time, which lie in one block and so are adjacent
	for turn > 1 && turn*length > writeEntries {
		turn /= 2
	}

	pieces, whole := make([]R, turn*length*a.parts), make([]R, turn*length*a.parts)
	sent, received := make([]int, peers), make([]int, peers)
	for round := range slices.Chunk(lines, turn*peers) {
		taken := func(p int) []int { return round[min(p*turn, len(round)):min((p+1)*turn, len(round))] }
		ours := taken(place)
		for p := range peers {
			sent[p], received[p] = len(taken(p))*len(held[place])*a.parts, len(ours)*len(held[p])*a.parts
		}
		exchange(axis, data, sent, pieces, received)
		data = data[len(round)*len(held[place])*a.parts:]

		if len(ours) > 0 && err == nil { // after a failure, the peers still need this rank's pieces
			a.assemble(whole, pieces, held, len(ours), length)
			_, err = file.WriteAt(bytesOf(whole[:len(ours)*length*a.parts]), offset+int64(ours[0]*length*a.parts*sizeOf[R]()))
		}
	}
	return err
}

// assemble makes whole lines from pieces, which holds one peer's part of each and then the next peer's.
func (a matrix[R]) assemble(whole, pieces []R, held [][]int, lines, length int) {
	for _, indices := range held {
		for line := range lines {
			for run := range slices.Chunk(indices, a.block) {
				pieces = pieces[copy(whole[(line*length+run[0])*a.parts:], pieces[:len(run)*a.parts]):]
			}
		}
	}
}

// transposed returns this rank's entries of the first k columns row by row, in scratch's memory.
func (a matrix[R]) transposed(k int, scratch matrix[R]) []R {
	columns, rows := a.leading(k), column[R]{scratch.data, a.parts == 2}
	for c := range columns {
		x := a.column(c)
		for r := range a.rows {
			rows.set(r*len(columns)+c, x.at(r))
		}
	}
	return scratch.data
}
