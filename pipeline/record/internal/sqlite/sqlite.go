// Package sqlite opens and queries the databases of recordings and figures.
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // The driver.
)

// Open opens a database whose user_version is at most version. A new one gets the schema, which sets that.
func Open(path, schema string, version int) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would let anybody read a file of its own making.
	private, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = private.Close() // Nothing was written.
	// Every commit is synced, or a power cut could take the database back by minutes.
	options := url.Values{"_pragma": {"busy_timeout(5000)", "journal_mode(wal)", "synchronous(full)", "foreign_keys(on)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := prepare(db, schema, version); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func prepare(db *sql.DB, schema string, version int) error {
	var found int
	switch err := db.QueryRow("PRAGMA user_version").Scan(&found); {
	case err != nil:
		return err
	case found > version:
		return errors.New("it was written by a newer Mobile Storm")
	case found > 0:
		return nil
	}
	return Change(db, func(tx *sql.Tx) error {
		_, err := tx.Exec(schema)
		return err
	})
}

// Change does all that change does, or none of it.
func Change(db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Querier is a database or a transaction.
type Querier interface {
	Query(statement string, args ...any) (*sql.Rows, error)
}

// Query returns a T for each row. fields says where the columns go.
func Query[T any](db Querier, fields func(*T) []any, statement string, args ...any) (all []T, err error) {
	rows, err := db.Query(statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports it.
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
