package stdiotransport

import (
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxInFlight limits the calls that run concurrently. Further calls wait in the queue.
	maxInFlight = 256
	// maxQueuedBytes limits the queue. At the limit, reading blocks.
	maxQueuedBytes = 16 << 20
	// requestOverheadBytes approximates the memory of a request apart from its text.
	requestOverheadBytes = 256
)

// A requestQueue holds requests from when they are read until they have a response. Reading
// continues while maxInFlight calls run, so that a cancellation can overtake the waiting calls.
type requestQueue struct {
	mu      sync.Mutex
	changed sync.Cond

	ready       []*jsonrpc.Request // for the SDK, in order
	waiting     []*jsonrpc.Request // calls beyond maxInFlight
	queuedBytes int                // of ready and waiting
	calls       map[jsonrpc.ID]pendingCall
	isClosed    bool
}

type pendingCall struct {
	modern, canceled bool
}

func newRequestQueue() *requestQueue {
	q := &requestQueue{calls: map[jsonrpc.ID]pendingCall{}}
	q.changed.L = &q.mu
	return q
}

func getRequestSize(request *jsonrpc.Request) int {
	id, _ := request.ID.Raw().(string)
	return requestOverheadBytes + len(id) + len(request.Params)
}

// addRequest queues request. It returns false if the id of request is in use.
func (q *requestQueue) addRequest(request *jsonrpc.Request, modern bool) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.queuedBytes >= maxQueuedBytes && !q.isClosed {
		q.changed.Wait()
	}
	if _, inUse := q.calls[request.ID]; inUse {
		return false
	}
	q.queuedBytes += getRequestSize(request)
	if request.IsCall() {
		q.calls[request.ID] = pendingCall{modern: modern}
		q.waiting = append(q.waiting, request)
	} else {
		q.ready = append(q.ready, request)
	}
	q.admitCalls()
	return true
}

// admitCalls makes waiting calls ready, up to maxInFlight, and wakes all waiters. q.mu must be held.
func (q *requestQueue) admitCalls() {
	for len(q.waiting) > 0 && len(q.calls)-len(q.waiting) < maxInFlight {
		q.ready, q.waiting = append(q.ready, q.waiting[0]), q.waiting[1:]
	}
	q.changed.Broadcast()
}

// takeRequest blocks until a request is ready. It returns nil once the queue is closed.
func (q *requestQueue) takeRequest() *jsonrpc.Request {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.ready) == 0 && !q.isClosed {
		q.changed.Wait()
	}
	if q.isClosed {
		return nil
	}
	request := q.ready[0]
	q.ready, q.queuedBytes = q.ready[1:], q.queuedBytes-getRequestSize(request)
	q.changed.Broadcast()
	return request
}

// removeWaitingCall discards the call with this id, if the SDK is not yet due to receive it.
func (q *requestQueue) removeWaitingCall(id jsonrpc.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if index := slices.IndexFunc(q.waiting, func(r *jsonrpc.Request) bool { return r.ID == id }); index >= 0 {
		q.queuedBytes -= getRequestSize(q.waiting[index])
		q.waiting = slices.Delete(q.waiting, index, index+1)
		delete(q.calls, id)
	}
}

// markCanceled records that the running call with this id must get no response.
func (q *requestQueue) markCanceled(id jsonrpc.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, ok := q.calls[id]; ok {
		q.calls[id] = pendingCall{canceled: true}
	}
}

// finishCall runs before the response is written, so that the client may reuse
// id immediately. The SDK completes a write before it closes the session.
func (q *requestQueue) finishCall(id jsonrpc.ID) pendingCall {
	q.mu.Lock()
	defer q.mu.Unlock()
	call := q.calls[id]
	delete(q.calls, id)
	q.admitCalls()
	return call
}

// waitUntilEmpty blocks until every call has finished, or the queue is closed.
func (q *requestQueue) waitUntilEmpty() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.calls)+len(q.ready) > 0 && !q.isClosed {
		q.changed.Wait()
	}
}

func (q *requestQueue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.isClosed = true
	q.changed.Broadcast()
}
