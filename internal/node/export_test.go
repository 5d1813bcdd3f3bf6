package node

import (
	"go.temporal.io/sdk/client"

	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/store"
)

func (n *Node) Store() *store.Store           { return n.store }
func (n *Node) Memory() *fair.Pool            { return n.visitor.Memory }
func (n *Node) TemporalClient() client.Client { return n.temporal }
func (n *Node) PagesCommitted() int64         { return n.activities.Pages() }
func (n *Node) ID() string                    { return n.id }
