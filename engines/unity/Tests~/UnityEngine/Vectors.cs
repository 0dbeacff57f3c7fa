// Stand-ins for Unity's types, with only the members that the package uses, written from Unity's scripting reference.
// Whatever is public is Unity's. Whatever is internal is for the tests, so that the package cannot lean on it.
using System;

[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Kiln.Tests")]
[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("UnityEditor")]

namespace UnityEngine
{
    public static class Mathf
    {
        public const float PI = (float)Math.PI, Deg2Rad = PI / 180, Rad2Deg = 180 / PI;
        public static float Abs(float v) => Math.Abs(v);
        public static float Sqrt(float v) => (float)Math.Sqrt(v);
        public static float Sin(float v) => (float)Math.Sin(v);
        public static float Cos(float v) => (float)Math.Cos(v);
        public static float Tan(float v) => (float)Math.Tan(v);
        public static float Atan(float v) => (float)Math.Atan(v);
        public static float Sign(float v) => v < 0 ? -1 : 1;
        public static float Min(float a, float b) => Math.Min(a, b);
        public static float Max(float a, float b) => Math.Max(a, b);
        public static float Clamp(float v, float low, float high) => Min(Max(v, low), high);
        public static int Clamp(int v, int low, int high) => Math.Min(Math.Max(v, low), high);
        public static float Clamp01(float v) => Clamp(v, 0f, 1f);
        public static int RoundToInt(float v) => (int)Math.Round(v);
        public static float GammaToLinearSpace(float v) => (float)(v <= 0.04045 ? v / 12.92 : v < 1 ? Math.Pow((v + 0.055) / 1.055, 2.4) : Math.Pow(v, 2.2));
        public static float LinearToGammaSpace(float v) => (float)(v <= 0.0031308 ? v * 12.92 : v < 1 ? 1.055 * Math.Pow(v, 1 / 2.4) - 0.055 : Math.Pow(v, 1 / 2.2));
        public static Color CorrelatedColorTemperatureToRGB(float kelvin) => throw new NotSupportedException();

        public static float HalfToFloat(ushort half)
        {
            int exponent = half >> 10 & 31, fraction = half & 1023;
            return (float)((half >> 15 == 1 ? -1 : 1) * (exponent == 0 ? fraction : 1024 + fraction) * Math.Pow(2, Math.Max(exponent, 1) - 25));
        }
    }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
        public static Vector2 one => new Vector2(1, 1);
        public float this[int i] => i == 0 ? x : y;
        public float magnitude => Mathf.Sqrt(x * x + y * y);
        public static Vector2 operator -(Vector2 a, Vector2 b) => new Vector2(a.x - b.x, a.y - b.y);
        public static Vector2 operator *(Vector2 a, float k) => new Vector2(a.x * k, a.y * k);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 zero => new Vector3();
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 right => new Vector3(1, 0, 0);
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public float this[int i] => i == 0 ? x : i == 1 ? y : z;
        public float sqrMagnitude => Dot(this, this);
        public float magnitude => Mathf.Sqrt(sqrMagnitude);
        public Vector3 normalized => magnitude > 1e-5f ? this / magnitude : zero;
        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 Cross(Vector3 a, Vector3 b) => new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y * b.y, a.z * b.z);
        public static Vector3 Min(Vector3 a, Vector3 b) => new Vector3(Mathf.Min(a.x, b.x), Mathf.Min(a.y, b.y), Mathf.Min(a.z, b.z));
        public static Vector3 Max(Vector3 a, Vector3 b) => -Min(-a, -b);
        public static float Angle(Vector3 a, Vector3 b) => (float)Math.Acos(Mathf.Clamp(Dot(a.normalized, b.normalized), -1f, 1f)) * Mathf.Rad2Deg;
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + -b;
        public static Vector3 operator -(Vector3 a) => a * -1;
        public static Vector3 operator *(Vector3 a, float k) => new Vector3(a.x * k, a.y * k, a.z * k);
        public static Vector3 operator /(Vector3 a, float k) => new Vector3(a.x / k, a.y / k, a.z / k);
        public static bool operator ==(Vector3 a, Vector3 b) => (a - b).sqrMagnitude < 1e-10f;
        public static bool operator !=(Vector3 a, Vector3 b) => !(a == b);
        public override string ToString() => $"({x}, {y}, {z})";
    }

    public struct Vector3Int
    {
        public Vector3Int(int x, int y, int z) { this.x = x; this.y = y; this.z = z; }
        public int x { get; }
        public int y { get; }
        public int z { get; }
        public int this[int i] => i == 0 ? x : i == 1 ? y : z;
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        public static Vector4 one => new Vector4(1, 1, 1, 1);
        public static Vector4 operator +(Vector4 a, Vector4 b) => new Vector4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
        public static Vector4 operator *(Vector4 a, float k) => new Vector4(a.x * k, a.y * k, a.z * k, a.w * k);
        public static Vector4 Lerp(Vector4 a, Vector4 b, float t) => new Vector4(a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t, a.w + (b.w - a.w) * t);
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b, float a = 1) { this.r = r; this.g = g; this.b = b; this.a = a; }
        public static Color white => new Color(1, 1, 1);
        public static Color black => new Color(0, 0, 0);
        public float this[int i]
        {
            get { return i == 0 ? r : i == 1 ? g : i == 2 ? b : a; }
            set { if (i == 0) r = value; else if (i == 1) g = value; else if (i == 2) b = value; else a = value; }
        }
        public float maxColorComponent => Mathf.Max(r, Mathf.Max(g, b));
        public Color linear => new Color(Mathf.GammaToLinearSpace(r), Mathf.GammaToLinearSpace(g), Mathf.GammaToLinearSpace(b), a);
        public Color gamma => new Color(Mathf.LinearToGammaSpace(r), Mathf.LinearToGammaSpace(g), Mathf.LinearToGammaSpace(b), a);
        public static Color Lerp(Color p, Color q, float t) => p * (1 - t) + q * t;
        public static Color operator +(Color p, Color q) => new Color(p.r + q.r, p.g + q.g, p.b + q.b, p.a + q.a);
        public static Color operator *(Color p, Color q) => new Color(p.r * q.r, p.g * q.g, p.b * q.b, p.a * q.a);
        public static Color operator *(Color p, float k) => p * new Color(k, k, k, k);
        public static bool operator ==(Color p, Color q) => p.Equals(q);
        public static bool operator !=(Color p, Color q) => !p.Equals(q);
        public static implicit operator Vector4(Color c) => new Vector4(c.r, c.g, c.b, c.a);
    }

    public struct Rect
    {
        public Rect(float x, float y, float width, float height) { }
    }

    public struct Bounds
    {
        public Bounds(Vector3 center, Vector3 size) { min = center - size / 2; max = center + size / 2; }
        public Vector3 min { get; set; }
        public Vector3 max { get; set; }
        public Vector3 center => (min + max) / 2;
        public Vector3 size => max - min;
        public void Encapsulate(Vector3 point) { min = Vector3.Min(min, point); max = Vector3.Max(max, point); }
        public void Encapsulate(Bounds other) { Encapsulate(other.min); Encapsulate(other.max); }
        public float SqrDistance(Vector3 point) => (point - Vector3.Min(Vector3.Max(point, min), max)).sqrMagnitude;
    }
}
