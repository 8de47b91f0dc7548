package source

// List returns the paths of the files that Open would make a table of.
func List(path string) ([]string, error) {
	files, err := listFiles(path)
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	return paths, err
}
