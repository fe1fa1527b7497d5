package testserver_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
)

func TestStartRunsTheKindAskedFor(t *testing.T) {
	for _, kind := range []testserver.Kind{testserver.Redis, testserver.Valkey} {
		t.Run(kind.String(), func(t *testing.T) {
			client := redis.NewClient(&redis.Options{Addr: testserver.Start(t, kind).Addr})
			defer client.Close()
			info, err := client.Info(t.Context(), "server").Result()
			if err != nil || strings.Contains(info, "valkey_version") != (kind == testserver.Valkey) {
				t.Errorf("INFO = %q, %v", info, err)
			}
		})
	}
}

func TestLaunchReportsABadArgument(t *testing.T) {
	testserver.Start(t, testserver.Redis) // skips if there is none
	_, err := testserver.Launch(testserver.Redis, "--no-such-option", "1")
	if err == nil || !strings.Contains(err.Error(), "no-such-option") {
		t.Errorf("Launch() = %v, want the server's complaint", err)
	}
}

func TestLaunchWithNothingInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := testserver.Launch(testserver.Redis); !errors.Is(err, testserver.ErrNotInstalled) {
		t.Errorf("Launch() = %v, want ErrNotInstalled", err)
	}
}
