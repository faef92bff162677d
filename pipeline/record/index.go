package record

import (
	"database/sql"
	_ "embed" // For the schema.
	"fmt"
	"log/slog"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/sqlite"
)

// indexVersion is the schema's user_version.
const indexVersion = 1

//go:embed schema.sql
var schema string

// fileState says what a file's disk has yet to do to agree with the index.
type fileState string

const (
	// A loose file may have bytes past its size, which are trimmed once no writer holds it.
	loose fileState = "loose"
	whole fileState = "whole"
	// A cut file is deleted in part. It is hidden until the rest has been copied into new files.
	cut    fileState = "cut"
	doomed fileState = "doomed"
)

// playable is the condition for a file to be shown.
const playable = "state IN ('loose', 'whole') AND size > 0"

type index struct{ db *sql.DB }

func openIndex(path string) (*index, error) {
	db, err := sqlite.Open(path, schema, indexVersion)
	if err != nil {
		return nil, fmt.Errorf("opening the index of recordings, %s: %w", path, err)
	}
	return &index{db}, nil
}

func (x *index) close() {
	if err := x.db.Close(); err != nil {
		slog.Warn("closing the index of recordings failed", "error", err)
	}
}

// change runs statements as one. They share the arguments, by number.
func (x *index) change(statements []string, args ...any) error {
	return unwritable(sqlite.Change(x.db, func(tx *sql.Tx) error {
		for _, statement := range statements {
			if _, err := tx.Exec(statement, args...); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (x *index) exec(statement string, args ...any) error {
	_, err := x.db.Exec(statement, args...)
	return unwritable(err)
}

func unwritable(err error) error {
	if err != nil {
		return fmt.Errorf("the index in the appliance's data folder cannot be written: %w", err)
	}
	return nil
}

// Scan implements [sql.Scanner].
func (c *contents) Scan(column any) error {
	data, _ := column.([]byte)
	return cbor.Unmarshal(data, c)
}

func (c contents) encode() []byte {
	data, _ := cbor.Marshal(c) // It holds only numbers and text.
	return data
}

func (x *index) files(condition string, args ...any) ([]file, error) {
	return sqlite.Query(x.db, func(f *file) []any {
		return []any{&f.ID, &f.Camera, &f.Disk, &f.Name, &f.State, &f.Start, &f.End, &f.Size, &f.contents}
	}, "SELECT id, camera, disk, name, state, since, until, size, contents FROM files WHERE "+condition, args...)
}

// within returns the playable files that overlap a span, by their ends.
func (x *index) within(camera string, s span) ([]file, error) {
	return x.files(playable+" AND camera = ? AND until > ? AND since < ? ORDER BY until, id", camera, s.from, s.to)
}

// following returns the first of those that ends after a file did, which may be that file if it has grown.
func (x *index) following(after file, to time.Duration) ([]file, error) {
	return x.files(playable+" AND camera = ?1 AND until >= ?2 AND (until > ?2 OR id > ?3) AND since < ?4 ORDER BY until, id LIMIT 1",
		after.Camera, after.End, after.ID, to)
}

func (x *index) insert(f *file) error {
	return unwritable(x.db.QueryRow(
		"INSERT INTO files (camera, disk, name, state, since, until, size, contents) VALUES (?, ?, ?, ?, ?, ?, 0, ?) RETURNING id",
		f.Camera, f.Disk, f.Name, loose, f.Start, f.End, f.encode()).Scan(&f.ID))
}

func (x *index) update(f *file) error {
	return x.exec("UPDATE files SET until = ?, size = ?, contents = ? WHERE id = ?", f.End, f.Size, f.encode(), f.ID)
}

func (x *index) retention() (r Retention, err error) {
	err = x.db.QueryRow("SELECT max_age, max_bytes FROM retention").Scan(&r.MaxAge, &r.MaxBytes)
	return r, err
}
