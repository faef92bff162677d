package store

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testdata/format1 holds both kinds of store as format 1 wrote them. Users have such stores, so every later version
// must open them: never write these files again, and add a folder for a new format.

const newerHeader = `{"format":2,"proof":{"something":"else"}}`

func checkFormat1(t *testing.T, s Store) {
	t.Helper()
	assert.Equal(t, []string{"舞台 🎥", ".."}, now(s).Children("default"))
	assert.Equal(t, "updated", string(get(t, s, "default").Data))
	assert.Equal(t, "rtsp://admin:hunter2@camera", string(get(t, s, "default/舞台 🎥").Data))
	create(t, s, "default/new")
	assert.Equal(t, []string{"舞台 🎥", "..", "new"}, now(s).Children("default"))
}

func TestEmbeddedOpensFormat1(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	checkFormat1(t, embeddedOpener(dir).must(t))
}

func testZooKeeperOpensFormat1(t *testing.T, open opener, raw *zk.Conn) {
	var znodes []struct {
		Path string
		Data []byte
		ACL  []zk.ACL
	}
	dump, err := os.ReadFile("testdata/format1/zookeeper.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(dump, &znodes))
	for _, znode := range znodes {
		_, err := raw.Create(znode.Path, znode.Data, zk.FlagPersistent, znode.ACL)
		require.NoError(t, err)
	}
	checkFormat1(t, open.must(t))
}
