// Package fence reads the lines that open and close the code blocks of Markdown.
package fence

import "bytes"

// shortest is the fewest marks that make a fence.
const shortest = 3

// Fence is a run of backticks or tildes. The zero Fence stands for none.
type Fence struct {
	Mark byte
	// Length counts the marks, and Indent the bytes before them.
	Length, Indent int
}

// IsZero reports whether f stands for no fence.
func (f Fence) IsZero() bool { return f.Length == 0 }

// Parse reads a line's fence, which may stand in a list item or a quotation, and what follows it.
func Parse(line []byte) (f Fence, info []byte) {
	if len(line) < shortest {
		return Fence{}, nil
	}
	marks := bytes.TrimLeft(line, " \t>-+*.)0123456789")
	if len(marks) < shortest || marks[0] != '`' && marks[0] != '~' {
		return Fence{}, nil
	}
	f = Fence{Mark: marks[0], Indent: len(line) - len(marks)}
	for f.Length < len(marks) && marks[f.Length] == f.Mark {
		f.Length++
	}
	info = marks[f.Length:]
	followsText := f.Indent > 0 && line[f.Indent-1] > ' ' && line[f.Indent-1] != '>'
	isCodeSpan := f.Mark == '`' && bytes.IndexByte(info, '`') >= 0
	if f.Length < shortest || followsText || isCodeSpan {
		return Fence{}, nil
	}
	return f, info
}

// ClosedBy reports whether the block that f opened ends at a line of which Parse gave end and info.
func (f Fence) ClosedBy(end Fence, info []byte) bool {
	return end.Mark == f.Mark && end.Length >= f.Length && end.Indent < f.Indent+4 && len(bytes.TrimSpace(info)) == 0
}
