package secretfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANewSecretIsPrivateThoughTheFileWasNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "https.pem")
	require.NoError(t, os.WriteFile(path, []byte("from a backup"), 0o600))
	require.NoError(t, os.Chmod(path, 0o644))
	require.NoError(t, Save(path, []byte("new")))

	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	saved, err := Load(path, nil)
	require.NoError(t, err)
	require.Equal(t, "new", string(saved))
}
