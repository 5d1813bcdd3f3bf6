package store

import (
	"errors"
	"net"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/drover/drover/internal/testing/pgtest"
)

// startPooler returns the URL of a pooler that sends each query to the next of some real sessions.
func startPooler(t *testing.T, sessions int) string {
	url := pgtest.URL(t)
	free := make(chan *pgconn.PgConn, sessions)
	for range sessions {
		free <- must(pgconn.Connect(t.Context(), url))
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			running.Go(func() { relay(t, client, free) })
		}
	})
	return "postgres://drover@" + listener.Addr().String() + "/drover?sslmode=disable"
}

func relay(t *testing.T, conn net.Conn, free chan *pgconn.PgConn) {
	defer conn.Close()
	client := pgproto3.NewBackend(conn, conn)
	must(client.ReceiveStartupMessage())
	client.Send(&pgproto3.AuthenticationOk{})
	client.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
	for client.Flush() == nil {
		request, _ := client.Receive()
		query, ok := request.(*pgproto3.Query)
		if !ok {
			return
		}
		session := <-free
		session.Frontend().Send(query)
		if err := session.Frontend().Flush(); err != nil {
			t.Error(err)
		}
		for done := false; !done; {
			reply := must(session.ReceiveMessage(t.Context()))
			client.Send(reply)
			_, done = reply.(*pgproto3.ReadyForQuery)
		}
		free <- session
	}
}

func TestATransactionPoolerIsNamed(t *testing.T) {
	t.Parallel()
	for _, sessions := range []int{1, 2, 3, 4, 20} {
		if _, err := Migrate(t.Context(), startPooler(t, sessions)); !errors.Is(err, ErrTransactionPooler) {
			t.Errorf("with %d sessions: got %v", sessions, err)
		}
	}
	if err := CheckSessions(t.Context(), pgtest.URL(t)); err != nil {
		t.Errorf("without a pooler: %v", err)
	}
}
