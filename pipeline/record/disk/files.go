package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
)

func read(root *os.Root, request Request) ([]byte, error) {
	file, err := root.Open(request.Name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	data := make([]byte, min(max(request.Length, 0), Piece))
	length, err := file.ReadAt(data, request.Offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:length], err
}

func appendTo(root *os.Root, request Request) (err error) {
	flags := os.O_WRONLY | os.O_APPEND
	if request.Offset == 0 {
		flags |= os.O_CREATE | os.O_EXCL
		if err := root.MkdirAll(path.Dir(request.Name), 0o700); err != nil {
			return err
		}
	}
	file, err := root.OpenFile(request.Name, flags, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if size, err := file.Seek(0, io.SeekEnd); err != nil {
		return err
	} else if size != request.Offset {
		return fmt.Errorf("%s has %d bytes, and should have %d", request.Name, size, request.Offset)
	}
	if _, err := file.Write(request.Data); err != nil {
		return err
	}
	if !request.More {
		err = file.Sync()
	}
	if err == nil && request.Offset == 0 {
		err = syncFolders(root, request.Name)
	}
	return err
}

// trim takes a file that is not there as done.
func trim(root *os.Root, request Request) error {
	if request.Offset == 0 {
		if err := root.Remove(request.Name); err != nil {
			return ignore(err, fs.ErrNotExist)
		}
		err := syncFolders(root, request.Name)
		// Only a folder that is empty can be removed.
		for folder := path.Dir(request.Name); folder != "." && root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
		return ignore(err, fs.ErrNotExist)
	}
	file, err := root.OpenFile(request.Name, os.O_WRONLY, 0)
	if err != nil {
		return ignore(err, fs.ErrNotExist)
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size > request.Offset {
		err = errors.Join(file.Truncate(request.Offset), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// syncFolders makes a file's coming or going outlast a power cut.
func syncFolders(root *os.Root, name string) error {
	for name != "." {
		name = path.Dir(name)
		folder, err := root.Open(name)
		if err != nil {
			return err
		}
		_, _ = folder.Sync(), folder.Close() // Some file systems cannot sync a folder.
	}
	return nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
