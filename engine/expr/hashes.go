package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"

	"github.com/cespare/xxhash/v2"

	"github.com/aqebench/aqebench/engine/vector"
)

func hashFunctions() []function {
	return []function{
		{signature: "hash(x any...) int", doc: "The Murmur3 hash by which a shuffle places rows.", nulls: nullNever, kernel: murmurKernel},
		{signature: "xxhash64(x any...) bigint", doc: "The 64-bit xxHash, with seed 42.", nulls: nullNever, kernel: xxhashKernel},
		{signature: "crc32(data binary) bigint", doc: "The CRC-32 checksum.", kernel: perRow(func(r *row) { r.setInt(int64(crc32.ChecksumIEEE(r.bytes(0)))) })},
		{signature: "md5(data binary) string", doc: "The MD5 digest, in hexadecimal.", kernel: perRow(func(r *row) {
			sum := md5.Sum(r.bytes(0))
			r.setDigest(sum[:])
		})},
		{signature: "sha1|sha(data binary) string", doc: "The SHA-1 digest, in hexadecimal.", kernel: perRow(func(r *row) {
			sum := sha1.Sum(r.bytes(0))
			r.setDigest(sum[:])
		})},
		{signature: "sha2(data binary, bits int) string", doc: "The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; NULL for other sizes.",
			nulls: nullAtTimes, kernel: perRow(sha2)},
	}
}

func (r *row) setDigest(sum []byte) { r.setAppended(hex.AppendEncode(r.text(), sum)) }

func sha2(r *row) {
	switch data := r.bytes(0); r.int(1) {
	case 224:
		sum := sha256.Sum224(data)
		r.setDigest(sum[:])
	case 0, 256:
		sum := sha256.Sum256(data)
		r.setDigest(sum[:])
	case 384:
		sum := sha512.Sum384(data)
		r.setDigest(sum[:])
	case 512:
		sum := sha512.Sum512(data)
		r.setDigest(sum[:])
	default:
		r.setNull()
	}
}

func murmurKernel(p *program, call *Expr) kernel {
	args := p.operands(call.Args)
	var buffer vector.Buffer
	var hashes []int32
	return func(in rows) (*vector.Vector, error) {
		hashes = vector.Resize(hashes, in.count())
		vector.Fill(hashes, HashSeed)
		for _, arg := range args {
			HashInto(hashes, arg.Vector)
		}
		out := buffer.Reset(intType, in.count())
		for i, hash := range hashes {
			out.Slots[i] = int64(hash)
		}
		return out, nil
	}
}

func xxhashKernel(p *program, call *Expr) kernel {
	args := p.operands(call.Args)
	var buffer vector.Buffer
	return func(in rows) (*vector.Vector, error) {
		out := buffer.Reset(bigintType, in.count())
		vector.Fill(out.Slots, HashSeed)
		for _, arg := range args {
			shape := hashShapeOf(arg.Type)
			for row, seed := range out.Slots {
				out.Slots[row] = int64(xxhashRow(uint64(seed), arg.Vector, shape, row))
			}
		}
		return out, nil
	}
}

func xxhashRow(seed uint64, v *vector.Vector, shape hashShape, row int) uint64 {
	if v.IsNull(row) {
		return seed
	}
	var space [16]byte
	var data []byte
	switch slot := v.Slots[row]; shape {
	case hashAsInt:
		data = binary.LittleEndian.AppendUint32(space[:0], uint32(slot))
	case hashAsLong:
		data = binary.LittleEndian.AppendUint64(space[:0], uint64(slot))
	case hashAsFloat:
		data = binary.LittleEndian.AppendUint32(space[:0], uint32(normalFloatBits(slot)))
	case hashAsDouble:
		data = binary.LittleEndian.AppendUint64(space[:0], uint64(vector.NormalDouble(slot)))
	case hashAsBytes:
		data = v.BytesAt(row)
	case hashAsBigInteger:
		data = v.Decimal(row).Bytes(&space)
	default:
		span, elemShape := v.Spans()[row], hashShapeOf(v.Elems.Type)
		for i := range int(span.Len) {
			seed = xxhashRow(seed, v.Elems, elemShape, int(span.Start)+i)
		}
		return seed
	}
	var digest xxhash.Digest
	digest.ResetWithSeed(seed)
	_, _ = digest.Write(data) // it never fails
	return digest.Sum64()
}
